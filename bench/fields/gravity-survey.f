C     GEOPHYSICS: GRAVITY AT STATIONS ABOVE A GRID OF CELLS, AND ITS ADJOINT.
      PROGRAM SURVEY
      PARAMETER (NX=48, NY=48, NZ=16, NS=1500)
      REAL RHO(NX,NY,NZ), SX(NS), SY(NS), G(NS)
      DO 10 L = 1, NS
         SX(L) = MOD(L*7, 47) + 0.3
         SY(L) = MOD(L*5, 43) + 0.6
   10 CONTINUE
      DO 20 K = 1, NZ
      DO 20 J = 1, NY
      DO 20 I = 1, NX
   20 RHO(I,J,K) = MOD(I+J*K, 9)
      DO 30 IT = 1, 3
         CALL FORWRD(RHO, NX, NY, NZ, SX, SY, G, NS)
         CALL ADJNT(RHO, NX, NY, NZ, SX, SY, G, NS)
   30 CONTINUE
      PRINT *, G(1), G(NS), RHO(7,8,9)
      END
      REAL FUNCTION PULL(DX, DY, DZ)
      R2 = DX*DX + DY*DY + DZ*DZ
      PULL = DZ/(R2*SQRT(R2))
      END
      SUBROUTINE FORWRD(RHO, NX, NY, NZ, SX, SY, G, NS)
      REAL RHO(NX,NY,NZ), SX(*), SY(*), G(*)
      DO 20 L = 1, NS
         G(L) = 0.0
         DO 10 K = 1, NZ
         DO 10 J = 1, NY
         DO 10 I = 1, NX
   10    G(L) = G(L) + RHO(I,J,K)*PULL(I-SX(L), J-SY(L), REAL(K))
   20 CONTINUE
      END
      SUBROUTINE ADJNT(RHO, NX, NY, NZ, SX, SY, G, NS)
      REAL RHO(NX,NY,NZ), SX(*), SY(*), G(*)
      DO 10 L = 1, NS
      DO 10 K = 1, NZ
      DO 10 J = 1, NY
      DO 10 I = 1, NX
   10 RHO(I,J,K) = RHO(I,J,K) - 1E-4*G(L)*PULL(I-SX(L),J-SY(L),REAL(K))
      END
