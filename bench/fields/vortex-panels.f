C     AERODYNAMICS: A WAKE OF VORTEX SEGMENTS ROLLS UP UNDER ITS OWN FLOW.
      PROGRAM WAKE
      IMPLICIT REAL*8 (A-H,O-Z)
      PARAMETER (N=2400)
      COMMON /GEOM/ X(3,N+1), GAM(N)
      DIMENSION V(3,N+1), W(3)
      DO 10 I = 1, N+1
         X(1,I) = COS(0.05D0*I)
         X(2,I) = SIN(0.05D0*I)
         X(3,I) = 0.004D0*I
   10 CONTINUE
      DO 20 I = 1, N
   20 GAM(I) = 1.0D0/(1+MOD(I,5))
      DO 70 IT = 1, 10
         DO 50 I = 1, N+1
            DO 30 K = 1, 3
   30       V(K,I) = 0
            DO 45 J = 1, N
               CALL SEGMNT(X(1,I), X(1,J), X(1,J+1), W)
               DO 40 K = 1, 3
   40          V(K,I) = V(K,I) + GAM(J)*W(K)
   45       CONTINUE
   50    CONTINUE
         DO 60 I = 1, N+1
            DO 60 K = 1, 3
   60    X(K,I) = X(K,I) + 1.0D-3*V(K,I)
   70 CONTINUE
      WRITE (*,*) X(1,100), X(2,1000), X(3,N)
      END
      SUBROUTINE SEGMNT(P, A, B, W)
      IMPLICIT REAL*8 (A-H,O-Z)
      DIMENSION P(3), A(3), B(3), W(3), R(3), S(3)
      DO 10 K = 1, 3
         R(K) = P(K) - A(K)
         S(K) = P(K) - B(K)
         W(K) = 0
   10 CONTINUE
      RN = SQRT(R(1)**2 + R(2)**2 + R(3)**2)
      SN = SQRT(S(1)**2 + S(2)**2 + S(3)**2)
      IF (RN .LT. 1D-8 .OR. SN .LT. 1D-8) RETURN
      F = (RN+SN)/(RN*SN*(RN*SN+R(1)*S(1)+R(2)*S(2)+R(3)*S(3))+1D-6)
      W(1) = F*(R(2)*S(3) - R(3)*S(2))
      W(2) = F*(R(3)*S(1) - R(1)*S(3))
      W(3) = F*(R(1)*S(2) - R(2)*S(1))
      END
