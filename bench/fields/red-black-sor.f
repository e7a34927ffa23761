C     POISSON'S EQUATION BY RED-BLACK OVER-RELAXATION
      PROGRAM SOR
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      PARAMETER (N=600)
      COMMON /GRID/ U(N,N), F(N,N)
      DO 10 J=1,N
      DO 10 I=1,N
         U(I,J)=0D0
         F(I,J)=DBLE(MOD(I*J,13)-6)*1D-3
   10 CONTINUE
      DO 20 IT=1,800
         CALL SWEEP(U,F,N,1.9D0,RMAX)
         IF (RMAX.LT.1D-12) GOTO 30
   20 CONTINUE
   30 PRINT *, IT, RMAX, U(N/2,N/3)
      END
      SUBROUTINE SWEEP(U,F,N,OMEGA,RMAX)
      IMPLICIT DOUBLE PRECISION (A-H,O-Z)
      DIMENSION U(N,N), F(N,N)
      RMAX=0D0
      DO 30 IC=0,1
         DO 20 J=2,N-1
            DO 10 I=2+MOD(J+IC,2),N-1,2
               R=.25D0*(U(I-1,J)+U(I+1,J)+U(I,J-1)+U(I,J+1)-F(I,J))
     &           -U(I,J)
               U(I,J)=U(I,J)+OMEGA*R
               RMAX=MAX(RMAX,ABS(R))
   10       CONTINUE
   20    CONTINUE
   30 CONTINUE
      END
